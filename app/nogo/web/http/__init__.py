"""What pages and the API share: routing, parameters, responses and errors."""
