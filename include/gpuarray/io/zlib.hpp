#pragma once

#if !defined(GPUARRAY_NO_ZLIB) && !__has_include(<zlib.h>)
#define GPUARRAY_NO_ZLIB
#endif

#ifndef GPUARRAY_NO_ZLIB
#include <zlib.h>
#endif
