"""The Ray Serve application and the review page."""
