# For `promtool test rules`: each screen that is not well raises one alert, and the others none.
rule_files: [../../conf/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="tilecast",instance="gone"}', values: 0x15 }
      - { series: 'up{job="printer",instance="other"}', values: 0x15 }

      - { series: 'tilecast_source_online{instance="well"}', values: 1x15 }
      - { series: 'tilecast_blank{instance="well"}', values: 0x14 1 }
      - { series: 'tilecast_still_seconds{instance="well"}', values: 5x15 }

      - { series: 'tilecast_source_online{instance="headless"}', values: 0x15 }
      - { series: 'tilecast_blank{instance="headless"}', values: 1x15 }
      - { series: 'tilecast_still_seconds{instance="headless"}', values: 0+60x15 }

      - { series: 'tilecast_source_online{instance="black"}', values: 1x15 }
      - { series: 'tilecast_blank{instance="black"}', values: 1x15 }
      - { series: 'tilecast_still_seconds{instance="black"}', values: 0+60x15 }

      - { series: 'tilecast_source_online{instance="stuck"}', values: 1x15 }
      - { series: 'tilecast_blank{instance="stuck"}', values: 0x15 }
      - { series: 'tilecast_still_seconds{instance="stuck"}', values: 0+60x15 }
    alert_rule_test:
      - eval_time: 15m
        alertname: ScreenOffline
        exp_alerts:
          - exp_labels: { severity: critical, job: tilecast, instance: gone }
            exp_annotations: { summary: "gone does not answer, or has no display" }
          - exp_labels: { severity: critical, instance: headless }
            exp_annotations: { summary: "headless does not answer, or has no display" }
      - eval_time: 15m
        alertname: ScreenBlank
        exp_alerts:
          - exp_labels: { severity: critical, instance: black }
            exp_annotations: { summary: black shows a single colour }
      - eval_time: 15m
        alertname: ScreenFrozen
        exp_alerts:
          - exp_labels: { severity: warning, instance: stuck }
            exp_annotations: { summary: stuck has not changed for 15m 0s }
