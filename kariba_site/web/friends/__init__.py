"""The pages for friends: the list, requests, friend links, and suggested names."""
