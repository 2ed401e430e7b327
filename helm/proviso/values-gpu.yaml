# The accurate model on NVIDIA GPUs, one to a pod, scaled on lag and down to none when the topics are idle.
model:
  name: accurate
  device: cuda
  # Each worker holds its own copy of the model on the GPU. With two, one prepares text while the other waits for it.
  workers: 2

resources:
  requests:
    cpu: 3
    memory: 4Gi
    nvidia.com/gpu: 1
  limits:
    cpu: 3
    memory: 6Gi
    nvidia.com/gpu: 1
runtimeClassName: nvidia
tolerations:
  - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }

# A surge would wait for GPUs that the old pods hold.
strategy:
  rollingUpdate:
    maxSurge: 0
    maxUnavailable: 50%

autoscaling:
  enabled: true
  minReplicas: 0
  maxReplicas: 4
  # A GPU node takes minutes to arrive, so a short backlog is not worth one.
  backlogSeconds: 120
