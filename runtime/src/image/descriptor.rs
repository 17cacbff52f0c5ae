//! What a kernel's argument block holds for an image: `__image` in `compiler/builtins/image.h`.

use super::Image;

impl Image {
    /// Describes this image, with its pixels at `address`, to a kernel.
    pub fn descriptor(&self, address: usize) -> [u8; 64] {
        let format = self.format;
        let [y_pitch, z_pitch] = self.strides();
        let fields: [&[u8]; 7] = [
            &bytemuck::cast::<_, [u8; 32]>([address, self.bytes, y_pitch, z_pitch]),
            &bytemuck::cast::<_, [u8; 12]>(self.size.map(|pixels| pixels as u32)),
            &bytemuck::cast::<_, [u8; 4]>([format.order as u16, format.channel_type as u16]),
            &format.shifts,
            &format.bits,
            &format.written_bits(),
            &[format.pixel_bytes, format.encoding as u8],
        ];
        let mut bytes = fields.into_iter().flatten();
        std::array::from_fn(|_| bytes.next().copied().unwrap_or(0))
    }
}
