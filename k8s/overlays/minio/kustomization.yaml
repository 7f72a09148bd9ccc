# For a trial: state in a MinIO, with the bucket 'tidemark', and quick checkpoints.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tidemark
resources:
  - ../../base
patches:
  - target: {kind: FlinkDeployment}
    patch: |
      apiVersion: flink.apache.org/v1beta1
      kind: FlinkDeployment
      metadata:
        name: every-job
      spec:
        flinkConfiguration:
          s3.endpoint: http://minio:9000
          s3.path.style.access: "true"
          execution.checkpointing.interval: 2s
