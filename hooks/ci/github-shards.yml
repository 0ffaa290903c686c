eval:
  # Shards meet on the branch syncd-records, which a fork cannot push to.
  if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
  runs-on: ubuntu-latest
  permissions:
    contents: write
  strategy:
    fail-fast: false
    matrix:
      shard: [<<numbers>>]
  env:
    SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
  steps:
    <<github-steps.yml>>
      run: |
        <<evaluate-shard.sh>>
