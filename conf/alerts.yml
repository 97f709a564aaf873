# Prometheus alerts for screens that are scraped by a job named tilecast. See docs/kiosks.md.
groups:
  - name: tilecast
    rules:
      - alert: ScreenOffline
        expr: up{job="tilecast"} == 0 or tilecast_source_online == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer, or has no display"

      - alert: ScreenBlank
        expr: tilecast_blank == 1 and tilecast_source_online == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} shows a single colour"

      # Set the limit above the longest time that a healthy screen of yours stands still.
      - alert: ScreenFrozen
        expr: tilecast_still_seconds > 600 and tilecast_source_online == 1 and tilecast_blank == 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has not changed for {{ $value | humanizeDuration }}"
