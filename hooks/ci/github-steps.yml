- uses: actions/checkout@v5
  with:
    ref: ${{ github.event.pull_request.head.sha }}
- uses: actions/setup-python@v6
  with:
    python-version: "3.12"
- name: Install syncd
  env:
    SYNCD_INSTALL: ${{ secrets.SYNCD_INSTALL || vars.SYNCD_INSTALL || '<<source>>' }}
  run: |
    <<install.sh>>
- name: Fetch the base and the records
  id: fetch
  run: |
    <<fetch.sh>>
- name: Run the stale cases
  # The keys of the models and services in .syncd.yaml. They are empty for a fork.
  env:
    <<secrets>>
