package io.awp.internal.message;

import io.awp.Payload;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.RecordComponent;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.agrona.BitUtil;

/**
 * How a primitive, an enum or a record of those lies in a C struct.
 *
 * @param writer of the type {@code (byte[] target, int offset, T value)void}. It leaves the padding alone
 * @param reader of the type {@code (Payload source, int offset)T}
 */
record FixedLayout(int size, int alignment, MethodHandle writer, MethodHandle reader) {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    /** One component of a record, with a handle that reads it. */
    record Component(String name, Class<?> type, MethodHandle accessor) {
        /** @param path names the record in a message */
        static List<Component> of(Class<?> record, String path) throws ReflectiveOperationException {
            List<Component> all = new ArrayList<>();
            for (RecordComponent component : record.getRecordComponents()) {
                all.add(new Component(
                        path + "." + component.getName(),
                        component.getType(),
                        LOOKUP.unreflect(open(component.getAccessor(), record))));
            }
            return all;
        }

        boolean isVariable() {
            return type == String.class || type == byte[].class;
        }
    }

    private static <T extends AccessibleObject> T open(T member, Class<?> record) {
        if (!member.trySetAccessible()) {
            throw new IllegalArgumentException("record " + record.getName() + " is out of reach; add \"opens "
                    + record.getPackageName() + " to io.awp;\" to its module");
        }
        return member;
    }

    static MethodHandle constructorOf(Class<?> record) throws ReflectiveOperationException {
        Class<?>[] types = Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        return LOOKUP.unreflectConstructor(open(record.getDeclaredConstructor(types), record));
    }

    /** @param enclosing the records that it lies in, so that one which holds itself is refused */
    static FixedLayout of(Component component, Set<Class<?>> enclosing) throws ReflectiveOperationException {
        Class<?> type = component.type();
        if (type.isPrimitive()) {
            return ofPrimitive(type);
        }
        if (type.isEnum()) {
            return ofEnum(component);
        }
        if (type.isRecord() && !enclosing.contains(type)) {
            Set<Class<?>> deeper = new HashSet<>(enclosing);
            deeper.add(type);
            Struct struct = Struct.of(type, Component.of(type, component.name()), deeper);
            return new FixedLayout(
                    struct.size(),
                    struct.alignment(),
                    rejectingNull(struct.writer(), component),
                    struct.reader(constructorOf(type)));
        }
        throw new IllegalArgumentException(
                "a message cannot carry " + component.name() + ", of the type " + type.getTypeName() + ": "
                        + (type.isRecord()
                                ? "it holds itself"
                                : component.isVariable()
                                        ? "a nested record must have a fixed size"
                                        : "use a primitive, an enum, a record of those, a String or a byte[]"));
    }

    /** Components one after another, each at a multiple of its alignment. */
    record Struct(
            Class<?> type,
            List<Component> components,
            List<FixedLayout> layouts,
            List<Integer> offsets,
            List<Integer> sizes,
            int alignment) {
        static Struct of(Class<?> type, List<Component> components, Set<Class<?>> enclosing)
                throws ReflectiveOperationException {
            List<FixedLayout> layouts = new ArrayList<>();
            List<Integer> offsets = new ArrayList<>();
            List<Integer> sizes = new ArrayList<>();
            int end = 0;
            int alignment = 1;
            for (Component component : components) {
                FixedLayout layout = FixedLayout.of(component, enclosing);
                layouts.add(layout);
                offsets.add(BitUtil.align(end, layout.alignment));
                end = BitUtil.align(end, layout.alignment) + layout.size;
                alignment = Math.max(alignment, layout.alignment);
                sizes.add(BitUtil.align(end, alignment));
            }
            return new Struct(type, components, layouts, offsets, sizes, alignment);
        }

        int size() {
            return sizes.isEmpty() ? 0 : sizes.get(sizes.size() - 1);
        }

        MethodHandle writer() throws ReflectiveOperationException {
            List<MethodHandle> steps = new ArrayList<>();
            for (int i = 0; i < components.size(); i++) {
                steps.add(MethodHandles.filterArguments(
                        layouts.get(i).writer,
                        1,
                        plus(offsets.get(i)),
                        components.get(i).accessor()));
            }
            return inTurn(steps);
        }

        /** It makes a balanced tree, as the compiler inlines only to some depth. */
        private MethodHandle inTurn(List<MethodHandle> steps) {
            if (steps.size() < 2) {
                return steps.isEmpty()
                        ? MethodHandles.empty(MethodType.methodType(void.class, byte[].class, int.class, type))
                        : steps.get(0);
            }
            return MethodHandles.foldArguments(
                    inTurn(steps.subList(steps.size() / 2, steps.size())), inTurn(steps.subList(0, steps.size() / 2)));
        }

        MethodHandle reader(MethodHandle constructor) throws ReflectiveOperationException {
            MethodHandle reader = MethodHandles.dropArguments(constructor, components.size(), Payload.class, int.class);
            for (int i = components.size() - 1; i >= 0; i--) {
                reader = MethodHandles.foldArguments(
                        reader, i, MethodHandles.filterArguments(layouts.get(i).reader, 1, plus(offsets.get(i))));
            }
            return reader;
        }
    }

    private static MethodHandle plus(int offset) throws ReflectiveOperationException {
        return MethodHandles.insertArguments(
                LOOKUP.findStatic(Integer.class, "sum", MethodType.methodType(int.class, int.class, int.class)),
                1,
                offset);
    }

    private static FixedLayout ofPrimitive(Class<?> type) throws ReflectiveOperationException {
        Class<?> stored = type == boolean.class ? byte.class : type == char.class ? short.class : type;
        int size = Map.<Class<?>, Integer>of(byte.class, 1, short.class, 2, int.class, 4, float.class, 4)
                .getOrDefault(stored, 8);
        String name = stored.getName();
        MethodHandle reader = LOOKUP.findVirtual(
                Payload.class,
                "get" + Character.toUpperCase(name.charAt(0)) + name.substring(1),
                MethodType.methodType(stored, int.class));
        MethodHandle writer = size == 1
                ? MethodHandles.arrayElementSetter(byte[].class)
                : MethodHandles.byteArrayViewVarHandle(stored.arrayType(), ByteOrder.LITTLE_ENDIAN)
                        .toMethodHandle(VarHandle.AccessMode.SET);
        if (type == boolean.class) {
            reader = MethodHandles.filterReturnValue(reader, own("isTrue", boolean.class, byte.class));
        }
        return new FixedLayout(
                size,
                size,
                MethodHandles.explicitCastArguments(writer, writer.type().changeParameterType(2, type)),
                MethodHandles.explicitCastArguments(reader, reader.type().changeReturnType(type)));
    }

    private static FixedLayout ofEnum(Component component) throws ReflectiveOperationException {
        Class<?> type = component.type();
        FixedLayout number = ofPrimitive(int.class);
        MethodHandle ordinal = LOOKUP.findVirtual(Enum.class, "ordinal", MethodType.methodType(int.class))
                .asType(MethodType.methodType(int.class, type));
        MethodHandle constant = MethodHandles.insertArguments(
                own("constant", Object.class, Object[].class, String.class, int.class),
                0,
                type.getEnumConstants(),
                component.name());
        return new FixedLayout(
                number.size,
                number.alignment,
                rejectingNull(MethodHandles.filterArguments(number.writer, 2, ordinal), component),
                MethodHandles.filterReturnValue(
                        number.reader, constant.asType(MethodType.methodType(type, int.class))));
    }

    private static MethodHandle rejectingNull(MethodHandle writer, Component component)
            throws ReflectiveOperationException {
        MethodHandle check = LOOKUP.findStatic(
                Objects.class, "requireNonNull", MethodType.methodType(Object.class, Object.class, String.class));
        return MethodHandles.filterArguments(
                writer,
                2,
                MethodHandles.insertArguments(check, 1, component.name() + " is null")
                        .asType(MethodType.methodType(component.type(), component.type())));
    }

    private static MethodHandle own(String name, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        return LOOKUP.findStatic(FixedLayout.class, name, MethodType.methodType(result, parameters));
    }

    static boolean isTrue(byte value) {
        return value != 0;
    }

    static Object constant(Object[] constants, String name, int ordinal) {
        if (ordinal < 0 || ordinal >= constants.length) {
            throw unknownConstant(constants, name, ordinal);
        }
        return constants[ordinal];
    }

    private static IllegalArgumentException unknownConstant(Object[] constants, String name, int ordinal) {
        return new IllegalArgumentException(
                name + " is " + ordinal + " in this frame, but its enum has only " + constants.length + " constants");
    }
}
