#include "modules/text_codec/labels.h"

#include <algorithm>
#include <ranges>

namespace spindle {
namespace {

char16_t decode_latin10(uint8_t byte) {
  constexpr std::u16string_view kFromA0 =
      u"\u00a0ĄąŁ€„Š§š©Ș«Ź\u00adźŻ°±ČłŽ”¶·žčș»ŒœŸżÀÁÂĂÄĆÆÇÈÉÊËÌÍÎÏ"
      u"ĐŃÒÓÔŐÖŚŰÙÚÛÜĘȚßàáâăäćæçèéêëìíîïđńòóôőöśűùúûüęțÿ";
  return byte < 0xa0 ? byte : kFromA0[byte - 0xa0];
}

char16_t decode_user_defined(uint8_t byte) { return byte < 0x80 ? byte : 0xf700 + byte; }

constexpr Charset kCharsets[] = {
    {"utf-8", "utf-8", "utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8"},
    {"utf-16le", "utf-16le", "utf-16 ucs-2 unicode unicodefeff csunicode iso-10646-ucs-2"},
    {"utf-16be", "utf-16be", "unicodefffe"},
    {"windows-1252", "windows-1252",
     "cp1252 x-cp1252 latin1 l1 ascii us-ascii ansi_x3.4-1968 cp819 ibm819 csisolatin1 iso-8859-1 "
     "iso-ir-100 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987"},
    {"windows-1250", "windows-1250", "cp1250 x-cp1250"},
    {"windows-1251", "windows-1251", "cp1251 x-cp1251"},
    {"windows-1253", "windows-1253", "cp1253 x-cp1253", nullptr, u"\xaa\xfffd"},
    {"windows-1254", "windows-1254",
     "cp1254 x-cp1254 latin5 l5 csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 "
     "iso_8859-9:1989"},
    {"windows-1255", "windows-1255", "cp1255 x-cp1255", nullptr, u"\xca\x5ba"},
    {"windows-1256", "windows-1256", "cp1256 x-cp1256"},
    {"windows-1257", "windows-1257", "cp1257 x-cp1257"},
    {"windows-1258", "windows-1258", "cp1258 x-cp1258"},
    {"windows-874", "windows-874", "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620", nullptr,
     u"\xdb\xfffd\xdc\xfffd\xdd\xfffd\xde\xfffd\xfc\xfffd\xfd\xfffd\xfe\xfffd\xff\xfffd"},
    {"ibm866", "ibm866", "866 cp866 csibm866", nullptr, u"\x1a\x1a\x1c\x1c\x7f\x7f"},
    {"iso-8859-2", "iso-8859-2",
     "iso8859-2 iso88592 iso_8859-2 iso_8859-2:1987 iso-ir-101 csisolatin2 l2 latin2"},
    {"iso-8859-3", "iso-8859-3",
     "iso8859-3 iso88593 iso_8859-3 iso_8859-3:1988 iso-ir-109 csisolatin3 l3 latin3"},
    {"iso-8859-4", "iso-8859-4",
     "iso8859-4 iso88594 iso_8859-4 iso_8859-4:1988 iso-ir-110 csisolatin4 l4 latin4"},
    {"iso-8859-5", "iso-8859-5",
     "iso8859-5 iso88595 iso_8859-5 iso_8859-5:1988 iso-ir-144 csisolatincyrillic cyrillic"},
    {"iso-8859-6", "iso-8859-6",
     "iso8859-6 iso88596 iso_8859-6 iso_8859-6:1987 iso-ir-127 arabic asmo-708 csiso88596e "
     "csiso88596i csisolatinarabic ecma-114 iso-8859-6-e iso-8859-6-i"},
    {"iso-8859-7", "iso-8859-7",
     "iso8859-7 iso88597 iso_8859-7 iso_8859-7:1987 iso-ir-126 csisolatingreek ecma-118 elot_928 "
     "greek greek8 sun_eu_greek"},
    {"iso-8859-8", "iso-8859-8",
     "iso8859-8 iso88598 iso_8859-8 iso_8859-8:1988 iso-ir-138 csiso88598e csisolatinhebrew hebrew "
     "iso-8859-8-e visual"},
    {"iso-8859-8-i", "iso-8859-8", "csiso88598i logical"},
    {"iso-8859-10", "iso-8859-10", "iso8859-10 iso885910 iso-ir-157 csisolatin6 l6 latin6"},
    {"iso-8859-13", "iso-8859-13", "iso8859-13 iso885913"},
    {"iso-8859-14", "iso-8859-14", "iso8859-14 iso885914"},
    {"iso-8859-15", "iso-8859-15", "iso8859-15 iso885915 iso_8859-15 csisolatin9 l9"},
    {"koi8-r", "koi8-r", "cskoi8r koi koi8 koi8_r"},
    {"koi8-u", "koi8-u", "koi8-ru", nullptr, u"\xae\x45e\xbe\x40e"},
    {"iso-8859-16", nullptr, "", decode_latin10},
    {"x-user-defined", nullptr, "", decode_user_defined},
    {"macintosh", "macintosh", "csmacintosh mac x-mac-roman"},
    {"x-mac-cyrillic", "x-mac-cyrillic", "x-mac-ukrainian"},
    {"gbk", "gb18030",
     "chinese csgb2312 csiso58gb231280 gb2312 gb_2312 gb_2312-80 iso-ir-58 x-gbk"},
    {"gb18030", "gb18030", ""},
    {"big5", "big5", "big5-hkscs cn-big5 csbig5 x-x-big5"},
    {"euc-jp", "euc-jp", "cseucpkdfmtjapanese x-euc-jp"},
    {"iso-2022-jp", "iso-2022-jp", "csiso2022jp"},
    {"shift_jis", "shift_jis", "csshiftjis ms932 ms_kanji shift-jis sjis windows-31j x-sjis"},
    {"euc-kr", "windows-949",
     "cseuckr csksc56011987 iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 "
     "windows-949"},
};

}  // namespace

const Charset* find_charset(std::string_view label) {
  constexpr std::string_view kBlanks = " \t\n\f\r";
  label.remove_prefix(std::min(label.find_first_not_of(kBlanks), label.size()));
  label = label.substr(0, label.find_last_not_of(kBlanks) + 1);
  const auto is_label = [&](const auto& known) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; };
    return std::ranges::equal(known, label, {}, {}, lower);
  };
  const Charset* found = std::ranges::find_if(kCharsets, [&](const Charset& charset) {
    return is_label(charset.name) ||
           std::ranges::any_of(std::views::split(charset.labels, ' '), is_label);
  });
  return found != std::end(kCharsets) ? found : nullptr;
}

}  // namespace spindle
