"""Clients for GitHub, GitLab and Gitea.

Their addresses come from the environment and git's config, and never from a committed file.
"""
