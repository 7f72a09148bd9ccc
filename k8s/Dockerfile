# Build it from the root of a release. In a checkout, add --build-arg JARS=target.
FROM flink:2.2-java17

# Presto's S3 plugin, s3p://, suits checkpoints. Only Hadoop's, s3a://, can write the rejects.
RUN for kind in presto hadoop; do \
      mkdir "/opt/flink/plugins/s3-fs-$kind" && \
      cp /opt/flink/opt/flink-s3-fs-$kind-*.jar "/opt/flink/plugins/s3-fs-$kind/" || exit 1; \
    done

# Not usrlib, all of whose jars would be on each job's class path.
ARG JARS=jars
COPY $JARS/tidemark-*.jar /opt/tidemark/jars/

USER 9999
