description: Polish the page.
