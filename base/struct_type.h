/* A table that describes a struct's members is enough to copy it, free it, write it as JSON and
 * read it back. So a new member is one line in the struct and one row in its table. */
#pragma once

#include <stddef.h>

#include "base/strlist.h"

typedef struct cJSON cJSON;
typedef struct StructType StructType;

/* For a JSON member that is true, false or left out. */
typedef enum { FLAG_UNSET, FLAG_FALSE, FLAG_TRUE } OptionalFlag;

static inline OptionalFlag optional_flag(bool value) {
    return value ? FLAG_TRUE : FLAG_FALSE;
}

typedef enum {
    FIELD_TEXT,          /* char * */
    FIELD_TEXTS,         /* StrList */
    FIELD_PAIRS,         /* StrList of NAME=VALUE, which JSON holds as an object */
    FIELD_FLAG,          /* bool */
    FIELD_OPTIONAL_FLAG, /* OptionalFlag */
    FIELD_COUNT,         /* size_t */
    FIELD_NUMBER,        /* double, never negative */
    FIELD_ENUM,          /* an enum, which JSON holds by its name in `names` */
    FIELD_STRUCT,        /* a pointer to a struct of `type`, or NULL */
    FIELD_INLINE,        /* an embedded struct of `type`, whose members JSON holds beside ours */
    FIELD_LIST,          /* a VEC of pointers to structs of `type` */
    /* A char * with the JSON text of the members that were read but that the struct cannot show:
     * those of a later version, and empty ones. Writing puts them back, so nothing is lost. */
    FIELD_UNREAD,
} FieldKind;

typedef struct {
    const char *key; /* NULL for a member that JSON does not hold */
    size_t offset;
    FieldKind kind;
    /* JSON holds this FIELD_LIST as an object. Each item's key is its first member, which is a
     * FIELD_TEXT with no key of its own. */
    bool keyed;
    /* An empty or zero member is left out of the JSON unless one of these two asks for it. Text
     * that is NULL is then written as null. */
    bool always;
    bool (*when)(const void *object);
    const StructType *type;
    const char *const *names; /* by value; the name of 0 may be NULL */
    size_t name_count;
} Field;

struct StructType {
    size_t size;
    const Field *fields;
    size_t field_count;
};

/* How the functions below see FIELD_STRUCT and FIELD_LIST members, whatever they point to. The
 * attribute tells the compiler that these accesses may touch pointers of any other type. */
typedef void *__attribute__((may_alias)) AnyPointer;
typedef struct __attribute__((may_alias)) {
    AnyPointer *items;
    size_t count, capacity;
} AnyList;

/* The start of a row, as in {FIELD(Finding, message, TEXT), .always = true}. */
#define FIELD(Type, member, kind) FIELD_AS(#member, Type, member, kind)
#define FIELD_AS(name, Type, member, how)                                                          \
    .key = (name), .kind = FIELD_##how, .offset = offsetof(Type, member)
#define FIELD_NAMES(array) .names = (array), .name_count = COUNT_OF(array)
#define STRUCT_TYPE(Type, fields)                                                                  \
    { sizeof(Type), fields, COUNT_OF(fields) }

/* A deep copy. NULL stays NULL. */
void *struct_copy(const StructType *type, const void *object);
/* Frees what the members own, and zeroes the struct. */
void struct_clear(const StructType *type, void *object);
/* Frees the struct itself as well. Accepts NULL. */
void struct_free(const StructType *type, void *object);

/* Bytes that are not printable UTF-8 are replaced, since JSON cannot hold them. */
cJSON *struct_to_json(const StructType *type, const void *object) NEVER_NULL;
/* People edit stored files, so a member of the wrong type reads as if it were left out. */
void *struct_from_json(const StructType *type, const cJSON *json) NEVER_NULL;
