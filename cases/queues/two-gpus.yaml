about: Two GPUs that run at once have separate scratch, and one's use-once launch spares the other.
reference: https://github.com/ROCm/ROCR-Runtime/commit/38e832a6
needs: {gpus: 2}
steps:
  - create-stream: {stream: other, peer: true}
  - {launch: {frame: 64, grid: 50, wait: started, hold-ms: 30}, expect: primary}
  - launch: {kernel: large, grid: 50, touch: edges, stream: other}
  - {launch: {frame: 64, grid: 50}, expect: reused}
