/* Writes a struct as JSON, and reads it back, by the table that struct_type.h describes. */
#include "base/json.h"
#include "base/str.h"
#include "base/struct_type.h"

/* Larger figures can only come from a damaged file, and would overflow the sums in reports. */
static const double LARGEST_NUMBER = 1e15;

static bool is_empty(const Field *field, const void *slot) {
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_STRUCT:
        return !*(const AnyPointer *)slot;
    case FIELD_TEXTS:
    case FIELD_PAIRS:
    case FIELD_LIST:
        return !((const AnyList *)slot)->count;
    case FIELD_FLAG:
        return !*(const bool *)slot;
    case FIELD_COUNT:
        return !*(const size_t *)slot;
    case FIELD_NUMBER:
        return *(const double *)slot == 0;
    case FIELD_ENUM:
        return *(const unsigned *)slot >= field->name_count ||
               !field->names[*(const unsigned *)slot];
    default:
        return !*(const unsigned *)slot;
    }
}

static cJSON *pairs_to_json(const StrList *pairs) {
    cJSON *json = json_object();
    vec_each (pair, pairs) {
        size_t length = strcspn(*pair, "=");
        char *name = str_printable(*pair, length);
        json_set_text(json, name, *pair + length + ((*pair)[length] == '='));
        free(name);
    }
    return json;
}

static cJSON *list_to_json(const Field *field, const AnyList *list) {
    cJSON *json = field->keyed ? json_object() : json_array();
    vec_each (item, list) {
        cJSON *member = struct_to_json(field->type, *item);
        if (field->keyed)
            json_set(json, *(char *const *)*item, member);
        else
            json_push(json, member);
    }
    return json;
}

static void write_member(cJSON *json, const Field *field, const void *slot) {
    const char *key = field->key;
    if (field->kind == FIELD_TEXTS) {
        json_set_strings(json, key, slot);
    } else if (field->kind == FIELD_PAIRS) {
        json_set(json, key, pairs_to_json(slot));
    } else if (field->kind == FIELD_LIST) {
        json_set(json, key, list_to_json(field, slot));
    } else if (field->kind == FIELD_FLAG) {
        json_set_flag(json, key, *(const bool *)slot);
    } else if (field->kind == FIELD_COUNT) {
        json_set_number(json, key, (double)*(const size_t *)slot);
    } else if (field->kind == FIELD_NUMBER) {
        json_set_number(json, key, *(const double *)slot);
    } else if (is_empty(field, slot)) {
        json_set(json, key, cJSON_CreateNull());
    } else if (field->kind == FIELD_OPTIONAL_FLAG) {
        json_set_flag(json, key, *(const OptionalFlag *)slot == FLAG_TRUE);
    } else if (field->kind == FIELD_ENUM) {
        json_set_text(json, key, field->names[*(const unsigned *)slot]);
    } else if (field->kind == FIELD_STRUCT) {
        json_set(json, key, struct_to_json(field->type, *(const AnyPointer *)slot));
    } else {
        json_set_text(json, key, *(char *const *)slot);
    }
}

static void write_unread(cJSON *json, const char *unread) {
    cJSON *members = unread ? cJSON_Parse(unread) : NULL;
    json_each (member, members)
        if (!json_get(json, member->string))
            json_set(json, member->string, json_copy(member));
    cJSON_Delete(members);
}

static void write_members(cJSON *json, const StructType *type, const void *object) {
    const char *unread = NULL;
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        const void *slot = (const char *)object + field->offset;
        if (field->kind == FIELD_UNREAD)
            unread = *(char *const *)slot;
        else if (field->kind == FIELD_INLINE)
            write_members(json, field->type, slot);
        else if (field->key &&
                 (!is_empty(field, slot) || field->always || (field->when && field->when(object))))
            write_member(json, field, slot);
    }
    write_unread(json, unread);
}

cJSON *struct_to_json(const StructType *type, const void *object) {
    cJSON *json = json_object();
    write_members(json, type, object);
    return json;
}

static double sane_number(const cJSON *json) {
    double number = cJSON_IsNumber(json) && json->valuedouble > 0 ? json->valuedouble : 0;
    return number < LARGEST_NUMBER ? number : LARGEST_NUMBER;
}

/* A file that was saved on Windows has CRLF inside its strings too. */
static char *printable_text(const cJSON *json) {
    if (!cJSON_IsString(json))
        return NULL;
    char *text = str_replace(json->valuestring, "\r\n", "\n");
    str_set(&text, str_printable(text, strlen(text)));
    return text;
}

static void read_item(const Field *field, void *list, const cJSON *item) {
    char *text = printable_text(item);
    if (field->kind == FIELD_LIST && cJSON_IsObject(item)) {
        void *object = struct_from_json(field->type, item);
        if (field->keyed)
            *(char **)object = str_dup(item->string ? item->string : "");
        vec_push((AnyList *)list, object);
    } else if (field->kind == FIELD_TEXTS && text) {
        strlist_add(list, text);
    } else if (field->kind == FIELD_PAIRS && text && item->string) {
        char *name = str_printable(item->string, strlen(item->string));
        strlist_take(list, str_format("%s=%s", name, text));
        free(name);
    }
    free(text);
}

static void read_member(const Field *field, void *slot, const cJSON *member) {
    switch (field->kind) {
    case FIELD_TEXT:
        *(char **)slot = printable_text(member);
        break;
    case FIELD_FLAG:
        *(bool *)slot = cJSON_IsTrue(member);
        break;
    case FIELD_OPTIONAL_FLAG:
        if (cJSON_IsBool(member))
            *(OptionalFlag *)slot = optional_flag(cJSON_IsTrue(member));
        break;
    case FIELD_COUNT:
        *(size_t *)slot = (size_t)sane_number(member);
        break;
    case FIELD_NUMBER:
        *(double *)slot = sane_number(member);
        break;
    case FIELD_ENUM:
        for (unsigned value = 0; value < field->name_count; value++)
            if (field->names[value] && str_equal(field->names[value], cJSON_GetStringValue(member)))
                *(unsigned *)slot = value;
        break;
    case FIELD_STRUCT:
        if (cJSON_IsObject(member))
            *(AnyPointer *)slot = struct_from_json(field->type, member);
        break;
    default:
        json_each (item, member)
            read_item(field, slot, item);
    }
}

/* Adds to `shown` the keys whose values the struct now holds. */
static void read_members(const StructType *type, void *object, const cJSON *json, StrList *shown) {
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        void *slot = (char *)object + field->offset;
        const cJSON *member = field->key ? json_get(json, field->key) : NULL;
        if (field->kind == FIELD_INLINE) {
            read_members(field->type, slot, json, shown);
        } else if (field->kind != FIELD_UNREAD && member) {
            read_member(field, slot, member);
            if (field->always || !is_empty(field, slot))
                strlist_add(shown, field->key);
        }
    }
}

static char *unread_members(const cJSON *json, const StrList *shown) {
    cJSON *unread = json_object();
    json_each (member, json)
        if (member->string && !strlist_has(shown, member->string))
            cJSON_AddItemToObject(unread, member->string, json_copy(member));
    char *line = json_first(unread) ? json_line(unread) : NULL;
    char *printable = line ? str_printable(line, strlen(line)) : NULL;
    cJSON_Delete(unread);
    free(line);
    return printable;
}

void *struct_from_json(const StructType *type, const cJSON *json) {
    void *object = mem_alloc(1, type->size);
    StrList shown = {0};
    read_members(type, object, json, &shown);
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        if (field->kind == FIELD_UNREAD)
            *(char **)((char *)object + field->offset) = unread_members(json, &shown);
    strlist_free(&shown);
    return object;
}
