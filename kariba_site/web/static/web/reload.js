// The service worker ends a page with this when the server's answer cannot follow its opening.
location.reload();
