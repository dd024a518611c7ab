"""The API's routes, one module for each job. They translate between HTTP and the library, and decide nothing."""

from facegraph.web.routes import comparing, detecting, people, photos, review, searching, tools

# Requests are matched in this order, so the ones that programs send by the hundred come first.
ROUTERS = [module.router for module in (comparing, detecting, searching, people, review, photos, tools)]
