/* Copies and frees a struct by its table. struct_json.c reads and writes it. */
#include "base/struct_type.h"

#include "base/str.h"

static void copy_members(const StructType *type, void *copy, const void *object);

/* `slot` holds a shallow copy of `original` already, which is all that a number needs. */
static void copy_member(const Field *field, void *slot, const void *original) {
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_UNREAD:
        *(char **)slot = str_dup(*(char *const *)original);
        break;
    case FIELD_TEXTS:
    case FIELD_PAIRS:
        *(StrList *)slot = (StrList){0};
        strlist_add_all(slot, original);
        break;
    case FIELD_STRUCT:
        *(AnyPointer *)slot = struct_copy(field->type, *(const AnyPointer *)original);
        break;
    case FIELD_INLINE:
        copy_members(field->type, slot, original);
        break;
    case FIELD_LIST:
        *(AnyList *)slot = (AnyList){0};
        vec_each (item, (const AnyList *)original)
            vec_push((AnyList *)slot, struct_copy(field->type, *item));
        break;
    default:
        break;
    }
}

static void copy_members(const StructType *type, void *copy, const void *object) {
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        copy_member(field, (char *)copy + field->offset, (const char *)object + field->offset);
}

void *struct_copy(const StructType *type, const void *object) {
    if (!object)
        return NULL;
    void *copy = memcpy(mem_alloc(1, type->size), object, type->size);
    copy_members(type, copy, object);
    return copy;
}

static void free_member(const Field *field, void *slot) {
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_UNREAD:
        free(*(char **)slot);
        break;
    case FIELD_TEXTS:
    case FIELD_PAIRS:
        strlist_free(slot);
        break;
    case FIELD_STRUCT:
        struct_free(field->type, *(AnyPointer *)slot);
        break;
    case FIELD_INLINE:
        struct_clear(field->type, slot);
        break;
    case FIELD_LIST:
        vec_each (item, (AnyList *)slot)
            struct_free(field->type, *item);
        vec_free((AnyList *)slot);
        break;
    default:
        break;
    }
}

void struct_clear(const StructType *type, void *object) {
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        free_member(field, (char *)object + field->offset);
    memset(object, 0, type->size);
}

void struct_free(const StructType *type, void *object) {
    if (object)
        struct_clear(type, object);
    free(object);
}
