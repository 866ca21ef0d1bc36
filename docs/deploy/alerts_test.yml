# Run with: promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: a rise in refusals fires, even on a new server, and steady noise does not
    interval: 1m
    input_series:
      - series: lastro_deliveries_total{source="rotated", result="bad_token"}
        values: 0+0x2 0+5x10 50+0x1500
      - series: lastro_deliveries_total{source="noisy", result="bad_signature"}
        values: 0+0x10 0+1x1500
    alert_rule_test:
      - eval_time: 6m
        alertname: LastroBadSignaturesRising
        exp_alerts:
          - exp_labels: { severity: critical, source: rotated }
            exp_annotations: { summary: Deliveries to rotated are failing their authentication; its secret or certificate may have changed }
      - eval_time: 25h
        alertname: LastroBadSignaturesRising

  - name: a source is silent by the later of the receiver's time and the books', while it is configured
    interval: 1m
    input_series:
      - series: lastro_source_last_delivery_timestamp_seconds{source="quiet"}
        values: 60+0x480
      - series: lastro_source_last_delivery_timestamp_seconds{source="restarted"}
        values: 0+0x480
      - series: lastro_source_last_booked_delivery_timestamp_seconds{source="restarted"}
        values: 20000+0x480
      - series: lastro_source_last_booked_delivery_timestamp_seconds{source="removed"}
        values: 60+0x480
    alert_rule_test:
      - eval_time: 7h
        alertname: LastroSourceSilent
        exp_alerts:
          - exp_labels: { severity: warning, source: quiet }
            exp_annotations: { summary: quiet has sent nothing for six hours }
