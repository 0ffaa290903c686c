"""What leaves the process: commands, HTTP, models and forges, with approval and masking.

runtime.py       what every effect is given: approvals (trust.py), and a mask (secrets.py)
commands.py      runs a program. leftovers.py and reaper.py end it if syncd is killed
http.py          calls a server, with retries. route.py finds its proxy and its certificates
models.py        asks a model, by either of those. APIs: providers.py and messages.py
model_prices.py  what a call costs. prices.py has the list prices
helpers.py       runs a helper function
forges/          GitHub, GitLab and Gitea
embeddings/      the search model
"""
