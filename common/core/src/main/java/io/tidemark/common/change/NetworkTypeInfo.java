package io.tidemark.common.change;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Presents a {@link NetworkSerializer} to Flink, so that no value falls back to Kryo. */
public final class NetworkTypeInfo<T> extends TypeInformation<T> {
    private final Class<T> valueClass;
    private final TypeSerializer<T> serializer;

    public NetworkTypeInfo(Class<T> valueClass, NetworkSerializer<T> format) {
        this(valueClass, new NetworkTypeSerializer<>(format));
    }

    public NetworkTypeInfo(Class<T> valueClass, TypeSerializer<T> serializer) {
        this.valueClass = valueClass;
        this.serializer = serializer;
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        return serializer;
    }

    @Override
    public Class<T> getTypeClass() {
        return valueClass;
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean isKeyType() {
        return true;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof NetworkTypeInfo;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NetworkTypeInfo<?> that && valueClass == that.valueClass;
    }

    @Override
    public int hashCode() {
        return valueClass.hashCode();
    }

    @Override
    public String toString() {
        return valueClass.getSimpleName();
    }
}
