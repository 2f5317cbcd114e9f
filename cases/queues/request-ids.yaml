about: Both ends of a scratch request name the same packet, however soon the queue moves on.
needs: {events: true}
limits: {use-once: 0}
steps:
  - measure: {max-wrong-dispatch-ids: 0}
    steps:
      - repeat: 300
        steps:
          - {launch: {frame: 16, block: 1, wait: no}, expect: use-once}
