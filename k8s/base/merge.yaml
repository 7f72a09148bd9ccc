apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tidemark-merge
spec:
  job:
    jarURI: local:///opt/tidemark/jars/tidemark-merge.jar
    args: [/opt/tidemark/sql/merge.sql]
    parallelism: 1
  taskManager:
    resource: {cpu: 1, memory: 2g}
  flinkConfiguration:
    execution.checkpointing.dir: s3p://tidemark/merge/checkpoints
    execution.checkpointing.savepoint-dir: s3p://tidemark/merge/savepoints
    high-availability.storageDir: s3p://tidemark/merge/ha
    tidemark.rejects.path: s3a://tidemark/merge/rejects
  podTemplate:
    spec:
      volumes:
        - name: script
          configMap: {name: tidemark-merge-sql}
