//! Tiles, icons and digits. Each letter is a pixel of one colour, and a dot is clear.

pub(super) fn colour(letter: u8) -> Option<[u8; 3]> {
    Some(match letter {
        b'g' => [92, 168, 74],   // grass
        b'h' => [108, 182, 84],  // grass in the sun
        b'F' => [24, 88, 48],    // dark leaves
        b'f' => [44, 122, 56],   // leaves
        b'L' => [176, 236, 96],  // young leaves
        b'p' => [164, 140, 112], // path
        b'q' => [150, 126, 100], // grit
        b'a' => [232, 212, 150], // sand
        b'A' => [218, 194, 130], // damp sand
        b'w' => [56, 124, 214],  // water
        b'W' => [112, 176, 240], // ripple
        b's' => [124, 126, 136], // stone
        b'S' => [98, 100, 112],  // stone in shade
        b't' => [148, 150, 158], // stone in the sun
        b'k' => [28, 26, 34],    // black
        b'K' => [66, 66, 78],    // charcoal
        b'r' => [228, 52, 56],   // red
        b'o' => [240, 110, 32],  // orange
        b'y' => [255, 212, 72],  // yellow
        b'b' => [178, 120, 60],  // wood
        b'B' => [116, 72, 40],   // dark wood
        b'i' => [240, 176, 132], // iron
        b'd' => [104, 236, 240], // diamond
        b'e' => [255, 255, 255], // white
        b'E' => [222, 222, 210], // bone
        b'n' => [252, 206, 164], // skin
        b'm' => [240, 150, 164], // muzzle
        b'u' => [40, 60, 156],   // trousers
        b'z' => [150, 214, 190], // zombie skin
        b'v' => [108, 52, 148],  // rags
        _ => return None,
    })
}

/// A row of sprites, written side by side with a space between them.
pub(super) struct Sheet(&'static [&'static str]);

impl Sheet {
    /// The row, column and colour of each painted pixel of one sprite.
    pub fn sprite(&self, index: usize) -> impl Iterator<Item = (usize, usize, [u8; 3])> {
        self.0.iter().enumerate().flat_map(move |(row, line)| {
            let letters = line.split(' ').nth(index).unwrap_or_default().bytes();
            letters
                .enumerate()
                .filter_map(move |(column, letter)| Some((row, column, colour(letter)?)))
        })
    }
}

/// Grass, path, sand, lava, water, stone, tree, coal, iron, diamond, table, furnace, void.
pub(super) const GROUND: Sheet = Sheet(&[
    "ggggggg ppppppp aaaaaaa ooooroo wwwwwww tttttts ggfffgg tttttts tttttts tttttts bbbbbbb KKKKKKK kkkkkkk",
    "ghggggg pqppppp aaaaAaa oyyoooo wWWwwww tsssssS gffhffg tkksssS tssiisS tssdssS bAAAAAb KtttttK kkkkkkk",
    "ggggggg ppppqpp aaaaaaa oooooor wwwwwww tsssssS fffffFF tkkskkS tisiisS tsdedsS bbbbbbb KtkkktK kkkkkkk",
    "ggggghg ppppppp aAaaaaa roooyyo wwwwwww tssSssS FffffFF tssskkS tiisssS tdddddS BBBBBBB KkkokkK kkkkkkk",
    "ggggggg ppppppp aaaaaaa ooooooo wwwwWWw tsssssS gFFFFFg tskkssS tsssiiS tsdddsS BbqqqbB KkoyokK kkkkkkk",
    "gghgggg ppqpppp aaaaaAa oyoorro wwwwwww tsssssS gggBggg tskkssS tsisiiS tssdssS BbqqqbB KroyorK kkkkkkk",
    "ggggggg ppppppq aaaaaaa ooooooo wwwwwww sSSSSSS ggBBBgg sSSSSSS sSSSSSS sSSSSSS BBqqqBB KKKKKKK kkkkkkk",
]);

/// Zombie, skeleton, cow, plant, ripe plant, and arrows going left, right, up and down.
pub(super) const CREATURES: Sheet = Sheet(&[
    ".zzzzz. .EEEEE. ....... ....... .rr.rr. ....... ....... ...e... ..r.r..",
    ".zrzrz. .EkEkE. ....k.k ....... .rrLrr. ....... ....... ..eee.. ...B...",
    ".zzkzz. ..EEE.. ekkeeee .LL.LL. .LLFLL. .e....r r....e. ...B... ...B...",
    "zvvvvvz E..E..B ekeekek ..LFL.. rr.F.rr eeBBBB. .BBBBee ...B... ...B...",
    "z.vvv.z .EEEEEB eeekmmm ...F... rrLFLrr .e....r r....e. ...B... ...B...",
    "..vvv.. ...E..B eeeee.. ...F... ...F... ....... ....... ...B... ..eee..",
    "..k.k.. ..E.E.. k..k... ..BBB.. ..BBB.. ....... ....... ..r.r.. ...e...",
]);

/// The player facing left, right, up and down, and asleep.
pub(super) const PLAYER: Sheet = Sheet(&[
    ".BBBB.. ..BBBB. .BBBBB. .BBBBB. ....eee",
    ".knBB.. ..BBnk. .BBBBB. .nknkn. .....e.",
    "nnnnB.. ..Bnnnn .nBBBn. .nnnnn. ....eee",
    "..rrr.. ..rrr.. nrrrrrn .rrrrr. BB.....",
    "nnrrr.. ..rrrnn .rrrrr. nrrrrrn Bnnrrru",
    "..uuu.. ..uuu.. ..uuu.. ..uuu.. Bknrrru",
    ".uu.u.. ..u.uu. ..u.u.. ..u.u.. eeeeeee",
]);

/// An icon for each counter. The digit takes the corner below and to the right.
pub(super) const ICONS: Sheet = Sheet(&[
    "rr.rr ..oo. ..W.. ..yy. LL.LL ...b. ..tt. ..SS. ..... .ddd. .bbb. .ttt. .iii. ....b ....t ....i",
    "rrrrr .oooo .WWw. .yy.. .LfL. ..bbB .ttts .SKKS .iiii ddedd b.B.b t.B.t i.B.i ...b. ...t. ...i.",
    ".rrr. .ooo. .Www. .yyy. ..f.. .bbB. .tss. .KKK. .iib. .ddd. ..B.. ..B.. ..B.. .Bb.. .Bt.. .Bi..",
    "..r.. .b... ..w.. ..y.. ..f.. .AB.. .sS.. ..K.. .bb.. ..d.. ..B.. ..B.. ..B.. .BB.. .BB.. .BB..",
    "..... ..... ..... .y... ..... ..... ..... ..... ..... ..... ..B.. ..B.. ..B.. ..... ..... .....",
]);

/// The digits 1 to 9. None is a sum of multiples of the others, so a linear head can read them exactly.
pub(super) const DIGITS: Sheet = Sheet(&[
    ".e. ee. eee e.e eee .ee eee eee eee",
    "ee. ..e ..e e.e e.. e.. ..e e.e e.e",
    ".e. .e. .ee eee ee. eee .e. eee eee",
    ".e. e.. ..e ..e ..e e.e .e. e.e ..e",
    "eee eee eee ..e ee. eee .e. eee ee.",
]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_has_a_colour() {
        for sheet in [GROUND, CREATURES, PLAYER, ICONS, DIGITS] {
            for letter in sheet.0.concat().bytes() {
                assert!(
                    b". ".contains(&letter) || colour(letter).is_some(),
                    "{}",
                    letter as char
                );
            }
        }
    }
}
