// SPDX-License-Identifier: GPL-2.0-only

import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.color.ColorSpace;
import java.awt.font.TextAttribute;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

import javax.imageio.ImageIO;

/** Uses libjpeg and Little CMS. With an argument, it has HarfBuzz and FreeType draw that too. */
public final class Pictures {
    private Pictures() { }

    public static void main(String[] args) throws IOException {
        BufferedImage image = new BufferedImage(200, 40, BufferedImage.TYPE_INT_RGB);
        if (args.length > 0) {
            Graphics2D pen = image.createGraphics();
            pen.setColor(Color.WHITE);
            pen.setFont(new Font(Map.of(TextAttribute.KERNING, TextAttribute.KERNING_ON, TextAttribute.SIZE, 24)));
            pen.drawString(args[0], 5, 30);
        }
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(image, "jpeg", jpeg);
        BufferedImage decoded = ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray()));
        int[] pixels = decoded.getRGB(0, 0, 200, 40, null, 0, 200);
        boolean hasInk = Arrays.stream(pixels).anyMatch(pixel -> (pixel & 0xFF) > 128);
        float luminance = ColorSpace.getInstance(ColorSpace.CS_sRGB).toCIEXYZ(new float[] {1, 1, 1})[1];
        System.out.println("ink=" + hasInk + " white=" + Math.round(luminance * 100));
    }
}
