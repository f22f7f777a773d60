"""The pages, with one package for each area. `pages` and `forms` have what they share."""
