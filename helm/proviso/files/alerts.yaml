# Prometheus rules, for the chart and for deploy/compose.yaml. docs/operations.md says what to do about each.
groups:
  - name: proviso
    rules:
      - record: job:proviso_consumer_lag:sum
        # During a rebalance two pods can report one partition.
        expr: sum by (namespace, job) (max by (namespace, job, topic, partition) (proviso_consumer_lag{job="proviso"}))

      - alert: ProvisoLagGrowing
        expr: |
          job:proviso_consumer_lag:sum{job="proviso"} > 10000
          and deriv(job:proviso_consumer_lag:sum{job="proviso"}[10m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Reviews have arrived faster than {{ $labels.job }} reads them for 15 minutes.

      # Over a window, because a stalled pod fails its liveness probe and misses scrapes while it restarts.
      - alert: ProvisoPartitionStalled
        expr: |
          min by (namespace, job, topic, partition) (min_over_time(proviso_consumer_lag{job="proviso"}[5m])) > 0
          unless on (namespace, job, topic, partition) changes(proviso_delivered_offset{job="proviso"}[5m]) > 0
        for: 6m
        labels:
          severity: critical
        annotations:
          summary: Partition {{ $labels.partition }} of {{ $labels.topic }} has waiting records and does not advance.

      # A pod that cannot reach Kafka has no partitions, and so reports no lag.
      - alert: ProvisoRetrying
        expr: sum by (namespace, job) (increase(proviso_retries_total{job="proviso"}[2m])) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.job }} has been failing and trying again for 10 minutes.'

      - alert: ProvisoDeadLetters
        expr: sum by (namespace, job, reason) (increase(proviso_dead_letters_total{job="proviso"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Records went to the dead-letter topic with the reason {{ $labels.reason }}.

      - alert: ProvisoRestarting
        expr: changes(process_start_time_seconds{job="proviso"}[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} has restarted three times or more in 30 minutes.'

      # A process that exits at start-up is never scraped, so the rule above cannot see it.
      - alert: ProvisoDown
        expr: up{job="proviso"} == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} has not answered for 10 minutes.'

      - record: job:proviso_reviews:increase1h
        expr: sum by (namespace, job) (increase(proviso_records_total{job="proviso", outcome="annotated"}[1h]))

      - record: job:proviso_reviews_with_conditions:increase1h
        expr: |
          sum by (namespace, job) (increase(proviso_reviews_with_conditions_total{job="proviso"}[1h]))
          or 0 * job:proviso_reviews:increase1h{job="proviso"}

      # In 1,000 reviews, 10 points is over six standard errors, so chance does not fire this.
      - alert: ProvisoConditionShareShifted
        expr: |
          abs(
            job:proviso_reviews_with_conditions:increase1h{job="proviso"}
              / (job:proviso_reviews:increase1h{job="proviso"} >= 1000)
            - sum_over_time(job:proviso_reviews_with_conditions:increase1h{job="proviso"}[1d] offset 1h)
              / sum_over_time(job:proviso_reviews:increase1h{job="proviso"}[1d] offset 1h)
          ) > 0.1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The share of reviews with a condition is more than 10 points from that of the day before.
