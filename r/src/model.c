/* A model's handle is an external pointer, which saveRDS would lose. So it also holds the bytes of the model
 * file, as a raw vector that is only filled in when something reads it, as saveRDS does. A handle that comes
 * back without its pointer loads the model from those bytes. */
#include <stdlib.h>
#include <string.h>

#include "glue.h"

#include <R_ext/Altrep.h>

static R_altrep_class_t lazy_image;

typedef struct {
    loam_context *ctx;
    SEXP handle;
    void *bytes;
} conversion;

static void end_conversion(void *argument)
{
    conversion *job = argument;
    loam_context_free(job->ctx);
    free(job->bytes);
}

static SEXP convert(SEXP (*direction)(void *), SEXP handle)
{
    conversion job = {.ctx = loam_context_new(), .handle = handle};
    if (!job.ctx) raise_failure(LOAM_ERROR_MEMORY, "out of memory");
    return R_ExecWithCleanup(direction, &job, end_conversion, &job);
}

static SEXP to_bytes(void *argument)
{
    conversion *job = argument;
    const loam_model *model = R_ExternalPtrAddr(job->handle);
    size_t size = 0;
    loam_status status = model ? loam_model_to_bytes(job->ctx, model, &job->bytes, &size) : LOAM_OK;
    if (status != LOAM_OK) raise_failure(status, loam_context_error(job->ctx));
    SEXP bytes = Rf_allocVector(RAWSXP, (R_xlen_t)size);
    if (size) memcpy(RAW(bytes), job->bytes, size);
    return bytes;
}

static void free_model(SEXP handle)
{
    loam_model_free(R_ExternalPtrAddr(handle));
    R_ClearExternalPtr(handle);
}

static SEXP from_bytes(void *argument)
{
    conversion *job = argument;
    SEXP bytes = R_ExternalPtrProtected(job->handle);
    R_RegisterCFinalizer(job->handle, free_model);
    loam_model *model;
    loam_status status = loam_model_from_bytes(job->ctx, RAW(bytes), (size_t)XLENGTH(bytes), &model);
    if (status != LOAM_OK) raise_failure(status, loam_context_error(job->ctx));
    R_SetExternalPtrAddr(job->handle, model);
    return R_NilValue;
}

/* The lazy vector's first datum is its handle, and the second the bytes once they are made. */
static SEXP filled(SEXP image)
{
    if (R_altrep_data2(image) == R_NilValue)
        R_set_altrep_data2(image, convert(to_bytes, R_altrep_data1(image)));
    return R_altrep_data2(image);
}

static R_xlen_t image_length(SEXP image)
{
    return XLENGTH(filled(image));
}

static void *image_bytes(SEXP image, Rboolean is_writable)
{
    (void)is_writable;
    return RAW(filled(image));
}

static const void *image_bytes_if_any(SEXP image)
{
    return R_altrep_data2(image) == R_NilValue ? NULL : RAW(R_altrep_data2(image));
}

void model_register(DllInfo *package)
{
    lazy_image = R_make_altraw_class("model_image", "loamspec", package);
    R_set_altrep_Length_method(lazy_image, image_length);
    R_set_altvec_Dataptr_method(lazy_image, image_bytes);
    R_set_altvec_Dataptr_or_null_method(lazy_image, image_bytes_if_any);
}

SEXP model_new_handle(void)
{
    SEXP handle = PROTECT(R_MakeExternalPtr(NULL, Rf_install("loam_model"), R_NilValue));
    R_RegisterCFinalizer(handle, free_model);
    R_SetExternalPtrProtected(handle, R_new_altrep(lazy_image, handle, R_NilValue));
    UNPROTECT(1);
    return handle;
}

const loam_model *model_from_handle(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP || R_ExternalPtrTag(handle) != Rf_install("loam_model") ||
        TYPEOF(R_ExternalPtrProtected(handle)) != RAWSXP)
        raise_failure(LOAM_ERROR_USAGE, "this object no longer holds a model; load it again with loam_load");
    if (!R_ExternalPtrAddr(handle)) convert(from_bytes, handle);
    return R_ExternalPtrAddr(handle);
}
