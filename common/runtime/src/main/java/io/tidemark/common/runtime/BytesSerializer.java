package io.tidemark.common.runtime;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.change.NetworkTypeSerializer;
import io.tidemark.common.codec.Bytes;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Serializes the keys and namespaces of our keyed state. Savepoints store the class name of {@link
 * Snapshot}, so never rename or move this class.
 */
public final class BytesSerializer extends NetworkTypeSerializer<Bytes> {
    public static final BytesSerializer INSTANCE = new BytesSerializer();
    public static final TypeInformation<Bytes> TYPE = new NetworkTypeInfo<>(Bytes.class, INSTANCE);

    private static final long serialVersionUID = 1L;

    private BytesSerializer() {
        super(new LengthAndBytes());
    }

    @Override
    public TypeSerializerSnapshot<Bytes> snapshotConfiguration() {
        return new Snapshot();
    }

    /** Stands for format version 1. Another format would need another snapshot class. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Bytes> {
        public Snapshot() {
            super(() -> INSTANCE);
        }
    }

    private static final class LengthAndBytes implements NetworkSerializer<Bytes> {
        private static final long serialVersionUID = 1L;

        @Override
        public void write(Bytes value, DataOutputView out) throws IOException {
            out.writeInt(value.array().length);
            out.write(value.array());
        }

        @Override
        public Bytes read(DataInputView in) throws IOException {
            byte[] array = new byte[in.readInt()];
            in.readFully(array);
            return new Bytes(array);
        }
    }
}
