apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tidemark-ingest
spec:
  job:
    jarURI: local:///opt/tidemark/jars/tidemark-ingest.jar
    args: [/opt/tidemark/sql/ingest.sql]
    parallelism: 1
  taskManager:
    resource: {cpu: 1, memory: 3g}
  flinkConfiguration:
    execution.checkpointing.dir: s3p://tidemark/ingest/checkpoints
    execution.checkpointing.savepoint-dir: s3p://tidemark/ingest/savepoints
    high-availability.storageDir: s3p://tidemark/ingest/ha
    tidemark.rejects.path: s3a://tidemark/ingest/rejects
  podTemplate:
    spec:
      volumes:
        - name: script
          configMap: {name: tidemark-ingest-sql}
