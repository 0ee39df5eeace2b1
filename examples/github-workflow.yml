# Plans on each pull request, and checks for drift every night. Copy it to .github/workflows/k0sway.yml.
#
# A cluster file can run commands, and these jobs hold a key to your hosts. So keep the secrets in environments:
# "cluster-review" with required reviewers, and "cluster" limited to your default branch.
name: k0sway

on:
  pull_request:
    paths: [k0sway.yaml, manifests/**]
  schedule:
    - cron: '17 3 * * *'

permissions:
  contents: read

env:
  # A git URL of k0sway, with the commit that you trust after a #.
  K0SWAY_SOURCE: ${{ vars.K0SWAY_SOURCE }}

jobs:
  check:
    # Forks get no secrets.
    if: github.event_name == 'schedule' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 20
    environment: ${{ github.event_name == 'schedule' && 'cluster' || 'cluster-review' }}
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 26

      - name: Install k0sway
        run: |
          npm install --prefix "$RUNNER_TEMP/k0sway" "$K0SWAY_SOURCE"
          echo "$RUNNER_TEMP/k0sway/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Set up SSH
        env:
          SSH_KEY: ${{ secrets.SSH_KEY }}
          KNOWN_HOSTS: ${{ vars.KNOWN_HOSTS }}
        run: |
          umask 077
          mkdir -p ~/.ssh
          printf '%s\n' "$SSH_KEY" > ~/.ssh/id_ed25519
          printf '%s\n' "$KNOWN_HOSTS" > ~/.ssh/known_hosts
          echo 'StrictHostKeyChecking yes' > ~/.ssh/config

      - name: Plan
        if: github.event_name == 'pull_request'
        env:
          K0SWAY_AGE_IDENTITY: ${{ secrets.K0SWAY_AGE_IDENTITY }}
        run: k0sway plan --markdown > "$RUNNER_TEMP/plan.md"

      - name: Comment with the plan
        # A plan that a plugin refuses is still worth reading.
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s "$RUNNER_TEMP/plan.md" ]; then
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/plan.md"
          fi

      - name: Check for drift
        if: github.event_name == 'schedule'
        env:
          K0SWAY_AGE_IDENTITY: ${{ secrets.K0SWAY_AGE_IDENTITY }}
        # It exits with 3 when there is drift, which fails the job.
        run: k0sway drift
