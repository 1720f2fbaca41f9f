# Example alert rules for Prometheus. They assume that the scrape job is named "factory".
# All instances report the same shared figures, hence the max. See docs/metrics.md.
groups:
  - name: factory
    rules:
      - alert: FactoryDown
        expr: absent(up{job="factory"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No instance of factory answers."}

      - alert: FactoryDatabaseDown
        expr: factory_database_up == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach its database."}

      - alert: FactoryStalled
        expr: factory_stalled == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.part }} of {{ $labels.instance }} have stalled."}

      - alert: FactoryNotPolling
        expr: time() - max(factory_schedule_last_run_timestamp_seconds{schedule="poll_issues"}) > 600
        labels: {severity: warning}
        annotations: {summary: "No poll has finished for ten minutes. See `factory schedules`."}

      - alert: FactoryScheduleFailing
        expr: max by (schedule) (factory_schedule_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.schedule }} fails. See `factory schedules`."}

      - alert: FactoryPickupSlow
        expr: max(factory_pickup_seconds{kind="issue", stat="p50"}) > 300
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Half of the labelled issues wait over five minutes for an agent."}

      - alert: FactoryBacklog
        expr: max(factory_queue_depth{lane="agent", state="queued"}) > 5 * max(factory_slots)
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Work is piling up. Raise claude.concurrency, or add an instance."}

      - alert: FactoryBudgetNearlySpent
        expr: max(factory_spend_today_usd) > 0.8 * max(factory_budget_daily_usd)
        labels: {severity: warning}
        annotations: {summary: "Four fifths of today's budget are spent. See `factory costs`."}

      - alert: FactoryQuotaLow
        expr: factory_github_quota_remaining < 0.1 * factory_github_quota_limit
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.resource }} quota of {{ $labels.credential }} is nearly spent."}

      - alert: FactoryTokenExpiring
        expr: min(factory_github_token_expiry_timestamp_seconds) - time() < 7 * 86400
        labels: {severity: warning}
        annotations: {summary: "A GitHub token expires within a week."}

      - alert: FactoryItemsFailing
        expr: max(sum by (instance) (factory_items_ended{status="failed"})) >= 3
        labels: {severity: warning}
        annotations: {summary: "Several items failed in the last hour. See `factory items`."}

      - alert: FactoryNoticeOpen
        expr: max by (code) (factory_notices) > 0
        for: 1h
        labels: {severity: info}
        annotations: {summary: "The notice {{ $labels.code }} is open. See `factory notices`."}
