self-hosted-runner:
  labels: [amdgpu]
