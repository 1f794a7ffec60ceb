/*
 * Godot keeps this interface stable across 4.x, and `godot --dump-gdextension-interface` prints all of it. The little
 * that is used is declared here, so that the add-on builds without Godot.
 */
#include "godot.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { TYPE_INT = 2, TYPE_FLOAT = 3, TYPE_STRING = 4, TYPE_NAME = 21 };
enum { TYPE_DICTIONARY = 27, TYPE_ARRAY = 28, TYPE_BYTES = 29 };
enum { INVALID_METHOD = 1, INVALID_ARGUMENT = 2, TOO_MANY_ARGUMENTS = 3, TOO_FEW_ARGUMENTS = 4 };
enum { NORMAL_METHOD = 1, VARARG_METHOD = 16, NULL_MEANS_ANY_TYPE = 1 << 17, SCENE_LEVEL = 2, MOST_ARGUMENTS = 8 };

/* A String or a StringName. */
typedef struct {
    void *opaque;
} string;

typedef struct {
    int32_t error, argument, expected;
} call_error;

typedef struct {
    int32_t type;
    const string *name, *class_name;
    uint32_t hint;
    const string *hint_text;
    uint32_t usage;
} property_info;

typedef struct {
    const string *name;
    const gd_method *method;
    void (*call)(const gd_method *, void *, gd_variant *const *, int64_t, gd_variant *, call_error *);
    void *pointer_call;
    uint32_t flags;
    uint8_t returns;
    const property_info *returned;
    int32_t returned_metadata;
    uint32_t argument_count;
    void *arguments, *arguments_metadata;
    uint32_t default_count;
    void *defaults;
} method_info;

/* GDExtensionClassCreationInfo4 */
typedef struct {
    uint8_t is_virtual, is_abstract, is_exposed, is_runtime;
    const string *icon_path;
    void *property_and_lifetime_hooks[11];
    void *(*create)(void *, uint8_t);
    void (*release)(void *, void *);
    void *reload_and_virtual_hooks[4];
    void *class_data;
} class_info;

typedef struct {
    int32_t lowest_level;
    void *data;
    void (*start)(void *, int32_t);
    void (*stop)(void *, int32_t);
} initialization;

typedef void (*any_function)(void);
typedef void (*converter)(void *to, void *from);
typedef void (*destructor)(void *);
typedef void *(*content_getter)(gd_variant *);

#define GODOT_FUNCTIONS(F)                                                                                             \
    F(void, variant_construct, (int32_t, gd_variant *, gd_variant *const *, int32_t, call_error *))                    \
    F(void, variant_call, (gd_variant *, const string *, gd_variant *const *, int64_t, gd_variant *, call_error *))    \
    F(void, variant_new_copy, (gd_variant *, const gd_variant *))                                                      \
    F(void, variant_destroy, (gd_variant *))                                                                           \
    F(int32_t, variant_get_type, (const gd_variant *))                                                                 \
    F(void, variant_set_indexed, (gd_variant *, int64_t, const gd_variant *, uint8_t *, uint8_t *))                    \
    F(void, variant_set_keyed, (gd_variant *, const gd_variant *, const gd_variant *, uint8_t *))                      \
    F(converter, get_variant_from_type_constructor, (int32_t))                                                         \
    F(content_getter, variant_get_ptr_internal_getter, (int32_t))                                                      \
    F(destructor, variant_get_ptr_destructor, (int32_t))                                                               \
    F(void, string_new_with_utf8_chars, (string *, const char *))                                                      \
    F(int64_t, string_to_utf8_chars, (const string *, char *, int64_t))                                                \
    F(void, string_name_new_with_latin1_chars, (string *, const char *, uint8_t))                                      \
    F(uint8_t *, packed_byte_array_operator_index, (void *, int64_t))                                                  \
    F(const uint8_t *, packed_byte_array_operator_index_const, (const void *, int64_t))                                \
    F(void *, classdb_construct_object2, (const string *))                                                             \
    F(void, object_set_instance, (void *, const string *, void *))                                                     \
    F(void, classdb_register_extension_class4, (void *, const string *, const string *, const class_info *))           \
    F(void, classdb_register_extension_class_method, (void *, const string *, const method_info *))                    \
    F(void, classdb_unregister_extension_class, (void *, const string *))

/* Written once, as the library is loaded. */
static struct {
#define DECLARE(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    GODOT_FUNCTIONS(DECLARE)
    string class_name, parent_name, size_name, resize_name;
} godot;

static gd_variant wrap(int32_t type, void *value) {
    gd_variant wrapped = GD_NULL;
    godot.get_variant_from_type_constructor(type)(&wrapped, value);
    return wrapped;
}

static void *content_of(gd_variant *variant) {
    return godot.variant_get_ptr_internal_getter(godot.variant_get_type(variant))(variant);
}

static gd_variant empty(int32_t type) {
    gd_variant made = GD_NULL;
    godot.variant_construct(type, &made, NULL, 0, &(call_error){0});
    return made;
}

/* Calls a method that returns an int. */
static int64_t call_on(gd_variant *array, const string *method, gd_variant *argument) {
    gd_variant result = GD_NULL;
    godot.variant_call(array, method, &argument, argument != NULL, &result, &(call_error){0});
    return *(int64_t *)content_of(&result);
}

static bool resize(gd_variant *array, size_t count) {
    gd_variant size = gd_int((int64_t)count);
    return call_on(array, &godot.resize_name, &size) == 0;
}

gd_variant gd_int(int64_t value) {
    return wrap(TYPE_INT, &value);
}

gd_variant gd_float(double value) {
    return wrap(TYPE_FLOAT, &value);
}

gd_variant gd_text(const char *utf8) {
    string text;
    godot.string_new_with_utf8_chars(&text, utf8);
    gd_variant wrapped = wrap(TYPE_STRING, &text);
    godot.variant_get_ptr_destructor(TYPE_STRING)(&text);
    return wrapped;
}

gd_variant gd_bytes(const void *data, size_t bytes) {
    gd_variant array = empty(TYPE_BYTES);
    if (bytes > 0 && resize(&array, bytes)) {
        memcpy(godot.packed_byte_array_operator_index(content_of(&array), 0), data, bytes);
    }
    return array;
}

gd_variant gd_array(gd_variant *items, size_t count) {
    gd_variant array = empty(TYPE_ARRAY);
    resize(&array, count);
    for (size_t i = 0; i < count; i++) {
        godot.variant_set_indexed(&array, (int64_t)i, &items[i], &(uint8_t){0}, &(uint8_t){0});
        godot.variant_destroy(&items[i]);
    }
    return array;
}

gd_variant gd_dictionary(void) {
    return empty(TYPE_DICTIONARY);
}

void gd_put(gd_variant *dictionary, const char *key, gd_variant value) {
    gd_variant name = gd_text(key);
    godot.variant_set_keyed(dictionary, &name, &value, &(uint8_t){0});
    godot.variant_destroy(&name);
    godot.variant_destroy(&value);
}

/* Returns false if memory has run out. */
static bool read_argument(gd_variant *variant, gd_argument *argument) {
    void *content = content_of(variant);
    switch (godot.variant_get_type(variant)) {
    case TYPE_INT:
        argument->number = *(int64_t *)content;
        return true;
    case TYPE_BYTES:
        argument->bytes = (size_t)call_on(variant, &godot.size_name, NULL);
        argument->data = argument->bytes > 0 ? godot.packed_byte_array_operator_index_const(content, 0) : NULL;
        return true;
    default:
        argument->bytes = (size_t)godot.string_to_utf8_chars(content, NULL, 0);
        argument->text = calloc(argument->bytes + 1, 1);
        return argument->text && godot.string_to_utf8_chars(content, argument->text, (int64_t)argument->bytes) >= 0;
    }
}

/* Godot checks nothing for a method with variable arguments, so the signature is checked here. */
static void dispatch(const gd_method *method, void *self, gd_variant *const *given, int64_t count, gd_variant *result,
                     call_error *error) {
    gd_argument arguments[MOST_ARGUMENTS] = {{0}};
    int32_t expected = (int32_t)strlen(method->signature);
    *error = (call_error){0};
    if (method->is_allowed && !method->is_allowed(self)) {
        error->error = INVALID_METHOD;
    } else if (count != expected) {
        *error = (call_error){count < expected ? TOO_FEW_ARGUMENTS : TOO_MANY_ARGUMENTS, 0, expected};
    }
    for (int32_t i = 0; i < expected && !error->error; i++) {
        char letter = method->signature[i];
        int32_t type = letter == 'i' ? TYPE_INT : letter == 'b' ? TYPE_BYTES : TYPE_STRING;
        if (godot.variant_get_type(given[i]) != type || !read_argument(given[i], &arguments[i])) {
            *error = (call_error){INVALID_ARGUMENT, i, type};
        }
    }
    if (!error->error) {
        /* Godot's own Variant may be shorter than a gd_variant, so Godot copies it. */
        gd_variant value = method->call(self, arguments);
        godot.variant_new_copy(result, &value);
        godot.variant_destroy(&value);
    }
    for (int32_t i = 0; i < expected; i++) {
        free(arguments[i].text);
    }
}

/* The class takes no notifications, so none is sent once the object is whole. */
static void *create(void *class_data, uint8_t notify) {
    (void)class_data, (void)notify;
    void *self = calloc(1, GD_CLASS.instance_bytes);
    if (!self) {
        return NULL;
    }
    void *object = godot.classdb_construct_object2(&godot.parent_name);
    godot.object_set_instance(object, &godot.class_name, self);
    return object;
}

static void release(void *class_data, void *self) {
    (void)class_data;
    GD_CLASS.release(self);
    free(self);
}

static string name_of(const char *text) {
    string name;
    godot.string_name_new_with_latin1_chars(&name, text, false);
    return name;
}

static void drop_name(string *name) {
    godot.variant_get_ptr_destructor(TYPE_NAME)(name);
}

static void start(void *library, int32_t level) {
    if (level != SCENE_LEVEL) {
        return;
    }
    godot.class_name = name_of(GD_CLASS.name);
    godot.parent_name = name_of("RefCounted");
    godot.size_name = name_of("size");
    godot.resize_name = name_of("resize");
    class_info class = {.is_exposed = true, .create = create, .release = release};
    godot.classdb_register_extension_class4(library, &godot.class_name, &godot.parent_name, &class);

    const string none = {0};
    property_info any = {.name = &none, .class_name = &none, .hint_text = &none, .usage = NULL_MEANS_ANY_TYPE};
    for (const gd_method *method = GD_CLASS.methods; method < GD_CLASS.methods + GD_CLASS.method_count; method++) {
        string name = name_of(method->name);
        method_info info = {.name = &name, .method = method, .call = dispatch, .returns = true, .returned = &any};
        info.flags = NORMAL_METHOD | VARARG_METHOD;
        godot.classdb_register_extension_class_method(library, &godot.class_name, &info);
        drop_name(&name);
    }
}

static void stop(void *library, int32_t level) {
    if (level == SCENE_LEVEL) {
        godot.classdb_unregister_extension_class(library, &godot.class_name);
        drop_name(&godot.class_name);
        drop_name(&godot.parent_name);
        drop_name(&godot.size_name);
        drop_name(&godot.resize_name);
    }
}

EXPORT uint8_t tickwire_godot_start(any_function (*find)(const char *), void *library, initialization *hooks);

uint8_t tickwire_godot_start(any_function (*find)(const char *), void *library, initialization *hooks) {
    bool found_all = true;
#define FIND(result, name, parameters)                                                                                 \
    found_all &= (godot.name = (result(*) parameters)find(#name)) != NULL; /* NOLINT(bugprone-macro-parentheses) */
    GODOT_FUNCTIONS(FIND)
    *hooks = (initialization){SCENE_LEVEL, library, start, stop};
    return found_all;
}
