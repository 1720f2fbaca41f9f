# yaml-language-server: $schema=factory.schema.json
#
# Copy this to ~/.config/factory/factory.yaml and run `factory config check`.
# Every key is optional; docs/configuration.md lists them all.
# Secrets go in the environment, never here.

repos:
  - acme/shop

# Leave this out to trust everyone with write access.
allowed_users: [octocat]

timezone: Asia/Tokyo

budget:
  run_usd: 10    # one run of an agent
  item_usd: 30   # one label, with all its automatic follow-ups
  daily_usd: 50

approval:
  ttl: 7d

schedules:
  daily_summary: "0 0 9 * * 1-5"   # seconds first
  audit: "off"

# These win over a repository's own .factory.yaml.
per_repo:
  acme/shop:
    setup: [npm ci]
    checks:
      - npm run lint
      - npm test
