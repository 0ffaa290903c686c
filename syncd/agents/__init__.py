"""Works with agents' clients.

clients/   what `init` writes for each, and `doctor` checks
guard/     the payloads and replies of their hooks
headless/  one conversation, with nobody at the keyboard
driver/    `syncd run`
subject/   an agent under evaluation
"""
