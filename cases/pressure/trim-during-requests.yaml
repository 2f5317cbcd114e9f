about: Requests wait while a failing allocation empties the cache.
tier: quick
needs: {async-reclaim: false}
limits: {use-once: slots*16384}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - repeat: 6
    steps:
      # Each leaves a block in the cache, and the queues end up with none.
      - launch: {frame: granule*1, block: 1, stream: a}
      - launch: {frame: granule*2, block: 1, stream: a}
      - launch: {frame: granule*3, block: 1, stream: a}
      - launch: {frame: granule*4, block: 1, stream: b}
      - launch: {frame: granule*5, block: 1, stream: c}
      - launch: {frame: smallest-use-once, block: 1, touch: edges, stream: a}
      - launch: {frame: smallest-use-once, block: 1, touch: edges, stream: b}
      - launch: {frame: smallest-use-once, block: 1, touch: edges, stream: c}
      - spawn:
        steps:
          - {launch: {frame: granule*6, block: 1, stream: a, wait: no}, expect: primary}
          - {launch: {frame: granule*7, block: 1, stream: b, wait: no}, expect: primary}
          - {launch: {frame: granule*8, block: 1, stream: c, wait: no}, expect: primary}
      - overallocate
      - join
      - sync
