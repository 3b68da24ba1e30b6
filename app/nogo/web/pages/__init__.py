"""The routes of the pages, with one file for each type of page."""

from nogo.web.pages import downloads, forms, gene, general, organism, term

# Fixed words must come before the patterns that would also match them.
ROUTERS = [module.router for module in (general, downloads, organism, gene, forms, term)]
