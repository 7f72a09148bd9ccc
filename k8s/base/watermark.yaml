apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tidemark-watermark
spec:
  job:
    jarURI: local:///opt/tidemark/jars/tidemark-watermark.jar
    args: [/opt/tidemark/sql/watermark.sql]
    parallelism: 1
  taskManager:
    resource: {cpu: 1, memory: 3g}
  flinkConfiguration:
    execution.checkpointing.dir: s3p://tidemark/watermark/checkpoints
    execution.checkpointing.savepoint-dir: s3p://tidemark/watermark/savepoints
    high-availability.storageDir: s3p://tidemark/watermark/ha
    tidemark.rejects.path: s3a://tidemark/watermark/rejects
  podTemplate:
    spec:
      volumes:
        - name: script
          configMap: {name: tidemark-watermark-sql}
