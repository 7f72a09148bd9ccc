apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tidemark-window
spec:
  job:
    jarURI: local:///opt/tidemark/jars/tidemark-window.jar
    args: [/opt/tidemark/sql/window.sql]
    parallelism: 1
  taskManager:
    resource: {cpu: 1, memory: 4g}
  flinkConfiguration:
    execution.checkpointing.dir: s3p://tidemark/window/checkpoints
    execution.checkpointing.savepoint-dir: s3p://tidemark/window/savepoints
    high-availability.storageDir: s3p://tidemark/window/ha
    tidemark.rejects.path: s3a://tidemark/window/rejects
  podTemplate:
    spec:
      volumes:
        - name: script
          configMap: {name: tidemark-window-sql}
