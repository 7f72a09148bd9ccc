# Where a FlinkDeployment names an image or a ConfigMap, so that Kustomize rewrites those too.
images:
  - {kind: FlinkDeployment, path: spec/image}
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - {kind: FlinkDeployment, path: spec/podTemplate/spec/volumes/configMap/name}
      - {kind: FlinkDeployment, path: spec/podTemplate/spec/containers/envFrom/configMapRef/name}
