# Copy this overlay, and fill in your registry, brokers, databases and bucket.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tidemark
resources:
  - ../../base
images:
  - {name: tidemark, newName: registry.example.com/tidemark, newTag: 0.1.0}
configMapGenerator:
  - name: tidemark-variables
    behavior: merge
    literals:
      - DB_URL=jdbc:postgresql://db.example.com:5432/plant
      - DW_URL=jdbc:postgresql://warehouse.example.com:5432/facts
  - name: tidemark-storage
    literals:
      - bucket=example-tidemark
    options:
      annotations: {config.kubernetes.io/local-config: "true"}
replacements:
  - source: {kind: ConfigMap, name: tidemark-storage, fieldPath: data.bucket}
    targets:
      - select: {kind: FlinkDeployment}
        fieldPaths:
          - spec.flinkConfiguration.[execution.checkpointing.dir]
          - spec.flinkConfiguration.[execution.checkpointing.savepoint-dir]
          - spec.flinkConfiguration.[high-availability.storageDir]
          - spec.flinkConfiguration.[tidemark.rejects.path]
        options: {delimiter: /, index: 2}
patches:
  - target: {kind: FlinkDeployment}
    patch: |
      apiVersion: flink.apache.org/v1beta1
      kind: FlinkDeployment
      metadata:
        name: every-job
      spec:
        jobManager:
          replicas: 2
        flinkConfiguration:
          tidemark.kafka: kafka.example.com:9092
          tidemark.topic.partitions: "6"
          tidemark.topic.replication-factor: "3"
  - target: {kind: FlinkDeployment, name: tidemark-window}
    patch: |
      - {op: replace, path: /spec/job/parallelism, value: 2}
