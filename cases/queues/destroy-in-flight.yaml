about: Destroying a stream and its queue under a running kernel loses neither data nor scratch.
reference: https://github.com/ROCm/rocm-systems/commit/488cfd467
steps:
  - create-stream: {stream: own, cus: cus}
  - {launch: {frame: 128, grid: cus, stream: own, wait: started, hold-ms: 30}, expect: primary}
  - destroy-stream: own
  - create-stream: {stream: own, cus: cus}
  - launch: {frame: smallest-use-once, grid: cus, touch: edges, stream: own, wait: started,
             hold-ms: 30}
    expect: use-once
  - destroy-stream: own
  - {launch: {frame: 128, grid: cus}, expect: primary}
