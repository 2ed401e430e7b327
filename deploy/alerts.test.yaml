# promtool test rules deploy/alerts.test.yaml
rule_files: [../helm/proviso/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: lag that grows fires, and a larger backlog that shrinks does not
    interval: 1m
    input_series:
      - series: proviso_consumer_lag{job="proviso", namespace="growing", topic="reviews", partition="0"}
        values: 0+2000x40
      - series: proviso_consumer_lag{job="proviso", namespace="shrinking", topic="reviews", partition="0"}
        values: 900000-2000x40
      - series: proviso_consumer_lag{job="proviso", namespace="small", topic="reviews", partition="0"}
        values: 0+10x40
    alert_rule_test:
      - { alertname: ProvisoLagGrowing, eval_time: 15m, exp_alerts: [] }
      - alertname: ProvisoLagGrowing
        eval_time: 25m
        exp_alerts:
          - exp_labels: { job: proviso, namespace: growing, severity: warning }
            exp_annotations: { summary: Reviews have arrived faster than proviso reads them for 15 minutes. }

  - name: a stalled partition fires through restarts; a busy, an idle and a moved one do not
    interval: 1m
    input_series:
      - series: proviso_consumer_lag{job="proviso", instance="a", topic="reviews", partition="0"}
        values: 5 5 stale 5 5 stale 5 5 stale 5 5 stale 5
      - series: proviso_delivered_offset{job="proviso", instance="a", topic="reviews", partition="0"}
        values: 7 7 stale 7 7 stale 7 7 stale 7 7 stale 7
      - series: proviso_consumer_lag{job="proviso", instance="a", topic="reviews", partition="1"}
        values: 50+0x12
      - series: proviso_delivered_offset{job="proviso", instance="a", topic="reviews", partition="1"}
        values: 0+100x12
      - series: proviso_consumer_lag{job="proviso", instance="a", topic="reviews", partition="2"}
        values: 0+0x12
      - series: proviso_delivered_offset{job="proviso", instance="a", topic="reviews", partition="2"}
        values: 7+0x12
      - series: proviso_consumer_lag{job="proviso", instance="a", topic="reviews", partition="3"}
        values: 9+0x5 stale
      - series: proviso_consumer_lag{job="proviso", instance="b", topic="reviews", partition="3"}
        values: _x6 0+0x6
    alert_rule_test:
      - { alertname: ProvisoPartitionStalled, eval_time: 4m, exp_alerts: [] }
      - alertname: ProvisoPartitionStalled
        eval_time: 8m
        exp_alerts:
          - exp_labels: { job: proviso, topic: reviews, partition: '0', severity: critical }
            exp_annotations: { summary: Partition 0 of reviews has waiting records and does not advance. }

  - name: a long outage fires, and a broker's restart does not
    interval: 1m
    input_series:
      - { series: 'proviso_retries_total{job="proviso", namespace="outage", step="join"}', values: 1+30x15 }
      - { series: 'proviso_retries_total{job="proviso", namespace="restart", step="fetch"}', values: 1+0x11 9+0x4 }
    alert_rule_test:
      - alertname: ProvisoRetrying
        eval_time: 13m
        exp_alerts:
          - exp_labels: { job: proviso, namespace: outage, severity: critical }
            exp_annotations: { summary: proviso has been failing and trying again for 10 minutes. }

  - name: one dead letter fires, and then clears
    interval: 1m
    input_series:
      - series: proviso_dead_letters_total{job="proviso", reason="INVALID_JSON"}
        values: 0+0x9 1+0x30
      - series: proviso_dead_letters_total{job="proviso", reason="TEXT_TOO_LONG"}
        values: 0+0x40
    alert_rule_test:
      - { alertname: ProvisoDeadLetters, eval_time: 9m, exp_alerts: [] }
      - alertname: ProvisoDeadLetters
        eval_time: 11m
        exp_alerts:
          - exp_labels: { job: proviso, reason: INVALID_JSON, severity: warning }
            exp_annotations: { summary: Records went to the dead-letter topic with the reason INVALID_JSON. }
      - { alertname: ProvisoDeadLetters, eval_time: 30m, exp_alerts: [] }

  - name: three restarts fire, and one does not
    interval: 5m
    input_series:
      - { series: 'process_start_time_seconds{job="proviso", instance="a"}', values: 1 300 600 900 }
      - { series: 'process_start_time_seconds{job="proviso", instance="b"}', values: 1 1 600 600 }
      - { series: 'process_start_time_seconds{job="other", instance="c"}', values: 1 300 600 900 }
    alert_rule_test:
      - alertname: ProvisoRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: proviso, instance: a, severity: warning }
            exp_annotations: { summary: a has restarted three times or more in 30 minutes. }

  - name: a process that never starts fires, and a slow start does not
    interval: 1m
    input_series:
      - { series: 'up{job="proviso", instance="a"}', values: 0+0x12 }
      - { series: 'up{job="proviso", instance="b"}', values: 0+0x4 1+0x8 }
    alert_rule_test:
      - alertname: ProvisoDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: { job: proviso, instance: a, severity: critical }
            exp_annotations: { summary: a has not answered for 10 minutes. }

  - name: a fall from 40% to 10% fires; a steady share does not, nor does a fall among few reviews
    interval: 1m
    input_series:
      - series: proviso_records_total{job="proviso", namespace="fallen", outcome="annotated"}
        values: 0+100x420
      - series: proviso_reviews_with_conditions_total{job="proviso", namespace="fallen", language="en"}
        values: 0+40x300 12010+10x120
      - series: proviso_records_total{job="proviso", namespace="steady", outcome="annotated"}
        values: 0+100x420
      - series: proviso_reviews_with_conditions_total{job="proviso", namespace="steady", language="en"}
        values: 0+40x300 12035+35x120
      - series: proviso_records_total{job="proviso", namespace="quiet", outcome="annotated"}
        values: 0+10x420
      - series: proviso_reviews_with_conditions_total{job="proviso", namespace="quiet", language="en"}
        values: 0+4x300 1201+1x120
    alert_rule_test:
      - { alertname: ProvisoConditionShareShifted, eval_time: 5h, exp_alerts: [] }
      - alertname: ProvisoConditionShareShifted
        eval_time: 6h
        exp_alerts:
          - exp_labels: { job: proviso, namespace: fallen, severity: warning }
            exp_annotations:
              summary: The share of reviews with a condition is more than 10 points from that of the day before.
