# Prometheus alert rules for Lastro. docs/operations.md says what to do about each.
# They expect the scrape job to be named "lastro".
groups:
  - name: lastro-receiving
    rules:
      - alert: LastroDown
        expr: up{job="lastro"} == 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is down; BrazilPix stops retrying after about half a minute"

      - alert: LastroNotStoring
        expr: sum by (instance) (increase(lastro_deliveries_total{result="not_stored"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is answering 503"

      - alert: LastroBadSignaturesRising
        expr: |
          sum by (source) (increase(lastro_deliveries_total{result=~"bad_.+"}[10m]))
            > 4 + 3 * (
              sum by (source) (increase(lastro_deliveries_total{result=~"bad_.+"}[1d] offset 10m)) / 144
              or 0 * sum by (source) (lastro_deliveries_total{result=~"bad_.+"})
            )
        labels: { severity: critical }
        annotations:
          summary: "Deliveries to {{ $labels.source }} are failing their authentication; its secret or certificate may have changed"

      - alert: LastroStaleTimestamps
        expr: sum by (instance, source) (increase(lastro_deliveries_total{result="stale_timestamp"}[15m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Deliveries to {{ $labels.source }} look stale; check the clock of {{ $labels.instance }}"

      # The receiver's own time is 0 after a restart, so the books' time counts too. Six hours
      # suits a shop with sales all day: set it above your longest quiet spell.
      - alert: LastroSourceSilent
        expr: |
          time() - max by (source) ({__name__=~"lastro_source_last_(booked_)?delivery_timestamp_seconds"}) > 6 * 3600
            and on (source) lastro_source_last_delivery_timestamp_seconds
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} has sent nothing for six hours"

      - alert: LastroSlowAcknowledgements
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(lastro_acknowledgement_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} takes over a second to store a delivery"

      - alert: LastroLogDown
        expr: lastro_log_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The log of {{ $labels.instance }} is damaged or away; deliveries are going to the spool"

      - alert: LastroSpooling
        expr: lastro_spool_depth > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} acknowledged deliveries are only on the disk of {{ $labels.instance }}"

      - alert: LastroSpoolNearlyFull
        expr: lastro_spool_bytes / lastro_spool_limit_bytes > 0.75
        labels: { severity: critical }
        annotations:
          summary: "The spool of {{ $labels.instance }} is three quarters full"

      - alert: LastroQuarantineHolding
        expr: lastro_quarantine_depth > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} deliveries are in quarantine on {{ $labels.instance }}"

      - alert: LastroQuarantineDropping
        expr: increase(lastro_quarantine_dropped_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The quarantine of {{ $labels.instance }} had no room for some deliveries"

      - alert: LastroReloadFailed
        expr: lastro_config_last_reload_successful == 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} kept its old settings, and would not start with the new ones"

  - name: lastro-books
    rules:
      - alert: LastroBooksBehind
        expr: lastro_projector_lag_seconds > 60 and lastro_projector_lag_messages > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The books of {{ $labels.instance }} are {{ $value | humanizeDuration }} behind the log"

      - alert: LastroBooksRestarting
        expr: increase(lastro_books_restarts_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The books' process of {{ $labels.instance }} has crashed"

      - alert: LastroNotificationsFailing
        expr: lastro_notifications_failing > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot send notifications by {{ $labels.channel }}"

      - alert: LastroOpenExceptions
        expr: max by (kind) (lastro_open_exceptions) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "{{ $value }} exceptions of kind {{ $labels.kind }} are open"
