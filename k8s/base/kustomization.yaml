apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../sql
  - rbac.yaml
  - ingest.yaml
  - watermark.yaml
  - window.yaml
  - merge.yaml
patches:
  - path: every-job.yaml
    target: {kind: FlinkDeployment}
configurations:
  - references.yaml
# The scripts' variables that are no secrets. An overlay merges its own into these.
configMapGenerator:
  - name: tidemark-variables
    literals:
      - DB_URL=jdbc:postgresql://postgres:5432/plant
      - DW_URL=jdbc:postgresql://postgres:5432/plant
