"""What stands behind the review page: its routes, a server for them that needs no Ray, and the page as a folder."""
