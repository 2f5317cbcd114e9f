about: A frame one word over the per-wave maximum is refused, not cut down or wrapped.
reference: https://github.com/ROCm/ROCR-Runtime/commit/8e417738
steps:
  - {launch: {frame: largest-frame+4, grid: 2, touch: edges}, expect: refused}
