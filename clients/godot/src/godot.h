/* What one class with a few methods needs of Godot's extension interface. Nothing here knows of Tickwire. */
#ifndef GODOT_H
#define GODOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Godot's Variant has 24 bytes, or 40 in a build with double precision. All zeros is null. */
typedef struct {
    uint64_t words[5];
} gd_variant;

/* An argument, as its letter in the method's signature says: `i` has a number, `b` bytes, and `s` UTF-8 text. */
typedef struct {
    int64_t number;
    const void *data;
    size_t bytes;
    char *text;
} gd_argument;

typedef struct {
    const char *name, *signature;
    gd_variant (*call)(void *self, const gd_argument *arguments);
    bool (*is_allowed)(const void *self); /* null for always */
} gd_method;

/* A subclass of RefCounted. An instance starts as zeros. */
typedef struct {
    const char *name;
    const gd_method *methods;
    size_t method_count, instance_bytes;
    void (*release)(void *self);
} gd_class;

/* The class that the library registers. */
extern const gd_class GD_CLASS;

#define GD_NULL ((gd_variant){{0}})

gd_variant gd_int(int64_t value);
gd_variant gd_float(double value);
gd_variant gd_text(const char *utf8);
gd_variant gd_bytes(const void *data, size_t bytes);

/* Takes the items over. */
gd_variant gd_array(gd_variant *items, size_t count);

gd_variant gd_dictionary(void);

/* Takes the value over. */
void gd_put(gd_variant *dictionary, const char *key, gd_variant value);

#endif
