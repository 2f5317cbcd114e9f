about: Repeating a launch whose scratch is retained allocates once.
steps:
  - measure: {max-allocations: 1}
    steps:
      - repeat: 100
        steps:
          - launch: {frame: largest-primary, grid: 2, touch: edges}
