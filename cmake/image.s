    .section .rodata
    .balign 64
    .globl spindle_image_begin, spindle_image_end
    .hidden spindle_image_begin, spindle_image_end
spindle_image_begin:
    .incbin "image.bin"
spindle_image_end:
    .section .note.GNU-stack, "", @progbits
