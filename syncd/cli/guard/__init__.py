"""The guard as a front end: it takes a client's hook, and calls operations. It loads no click."""
