"""Mail about an account, the links in it, and confirming an address."""
