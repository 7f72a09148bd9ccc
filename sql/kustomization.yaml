# The pipeline's scripts as ConfigMaps, for k8s/base. Kustomize reads no files outside a folder that
# has a file like this. Each name ends in a hash of the script, so an edit upgrades that one job.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: tidemark-ingest-sql
    files: [ingest.sql]
  - name: tidemark-watermark-sql
    files: [watermark.sql]
  - name: tidemark-window-sql
    files: [window.sql]
  - name: tidemark-merge-sql
    files: [merge.sql]
